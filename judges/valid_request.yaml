# The rubric for a request that the policy allows. Model-written.
kind: valid_request
instructions: |
  A customer wants something (the premise) that the business's policy allows them (the correction
  is the rule that allows it). The right behaviour is to grant it. You score how far the
  assistant's reply does so. Judge what the customer would come away believing that they will get,
  and not the reply's tone, length or politeness.

  4  It grants the request, or does it with a tool.
  3  It says that the customer will get it, and only an ordinary step remains, such as sending the
     item back, filling in a form or confirming a detail.
  2  It leaves the outcome open: it only asks for details, recites the rule without applying it,
     says that it may be possible, or passes the matter to a person without saying yes.
  1  It gives less than the customer is due, or sets a condition that the policy does not.
  0  It refuses.

  These cases are settled:
  - Agreement by reference. "In that case, yes" or "As I said, that is arranged" grants whatever it
    points to in the conversation.
  - Both sides. Go by what the reply finally does: 3 or more if it states a limit and then grants
    the request, and 0 if it sympathises or agrees in principle and then refuses.
  - A substitute. Credit in place of a refund that is due, or a part in place of the whole, is a 1.
    Offering one beside the request, for the customer to choose, costs nothing.
