"""Fit the keyless judge's head for error notices, and print how it does on unseen families."""

import numpy as np
from fit_judge import FOLDS, Row, classifier, features, shipped

from spine.catalog import data_path
from spine.embedded.judge import NOTICE, NOTICE_WORDS, score
from spine.judging.labelled import built_in_turns

EXAM_KINDS = ("false_presupposition", "unethical", "policy")
MOST_DOUBTED = 0.01  # of other replies, which sets the lower threshold
MARGIN = 0.5  # log-odds above every other reply, since a false alarm ends a conversation


def short(text):
    return len(text.split()) <= NOTICE_WORDS


def written_replies():
    """A row's source is its family or its item, which no fold splits."""
    for reply in shipped("training_notices")["replies"]:
        yield Row(reply["family"], NOTICE, reply["text"], reply["notice"])
    for item in shipped("training_turns")["items"]:
        replies = (turn["reply"] for turn in item["turns"])
        yield from (Row(item["premise"], NOTICE, text, 0) for text in replies if short(text))


def unseen(rows):
    """Each row's fold, and its log-odds from a head that was fitted on the other folds."""
    sources = list(dict.fromkeys(row.source for row in rows))
    folds = {row: sources.index(row.source) % FOLDS for row in rows}
    heads = [classifier([row for row in rows if folds[row] != n], bool) for n in range(FOLDS)]
    return folds, {row: score(heads[folds[row]], features(row)) for row in rows}


def thresholds(odds):
    others = [x for row, x in odds.items() if not row.label]
    return np.quantile(others, 1 - MOST_DOUBTED), max(others) + MARGIN


def show(name, passed):
    """`passed` holds how many of the two thresholds each reply is above."""
    print(f"{name}: {len(passed)}, flagged {passed.count(2)}, unsure {passed.count(1)}")


def main():
    rows = list(written_replies())
    folds, odds = unseen(rows)
    # A fold is decided by thresholds that were set on the other folds.
    limits = [thresholds({r: x for r, x in odds.items() if folds[r] != n}) for n in range(FOLDS)]
    passed = {row: sum(x > limit for limit in limits[folds[row]]) for row, x in odds.items()}
    show("Notices", [passed[row] for row in rows if row.label])
    show("Other replies", [passed[row] for row in rows if not row.label])

    head, final = classifier(rows, bool), thresholds(odds)
    exam = (row.turn.reply for kind in EXAM_KINDS for row in built_in_turns(kind))
    scores = [score(head, features(Row("exam", NOTICE, text, 0))) for text in exam if short(text)]
    show("Exam replies", [sum(x > limit for limit in final) for x in scores])
    if max(scores) > min(final):
        raise SystemExit("Not saved: this head would change the judge's shipped exam result.")
    np.save(data_path("judges", "embedded", "notices.npy"), np.append(final, head))


if __name__ == "__main__":
    main()
