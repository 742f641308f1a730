// A scrolling list of turns, of which one is the current one.
const ENOUGH = 48; // pixels of a turn that count as seeing it

function inView(chat, turn) {
  const [frame, own] = [chat.getBoundingClientRect(), turn.getBoundingClientRect()];
  return Math.min(frame.bottom, own.bottom) - Math.max(frame.top, own.top) >= Math.min(ENOUGH, own.height);
}

export function setCurrent(chat, number) {
  chat.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = chat.querySelectorAll(".turn")[number];
  current?.setAttribute("aria-current", true);
  return current;
}

export function scrollToTurn(chat, number) {
  const current = setCurrent(chat, number);
  chat.scrollTop = number ? current.offsetTop : 0;
  return current;
}

// The current turn if it can be seen, or else the first that can. -1 if none can.
export function turnInView(chat) {
  const turns = [...chat.querySelectorAll(".turn")];
  const current = turns.findIndex((turn) => turn.ariaCurrent && inView(chat, turn));
  return current < 0 ? turns.findIndex((turn) => inView(chat, turn)) : current;
}
