# The labels of each set in teaching_sets.py, with the description that stands in for examples when there are none.
esconv:
  questions: Asks for information about the problem
  restatement or paraphrasing: Says again in other words what the other has told
  reflection of feelings: Names and describes the other's feelings
  self-disclosure: Tells of a similar experience or feeling of their own
  affirmation and reassurance: Praises the other's strengths, reassures and encourages
  providing suggestions: Suggests what to do
  information: Gives facts, data or resources
  other: Greetings, thanks, goodbyes and other pleasantries
talkmoves:
  no move: Explains, gives directions or remarks on something
  keeping everyone together: Asks the class to listen, to repeat, or to answer yes or no
  getting students to relate: Asks whether students agree with another student's idea
  restating: Repeats a student's answer word for word
  revoicing: Says a student's idea again in other words
  pressing for accuracy: Asks for a number, a result or a mathematical term
  pressing for reasoning: Asks a student to explain why
mrda:
  statement: States a fact or an opinion
  continuer: Shows that they are listening, as with uh-huh
  floor holder: Fills a pause with um or so, to go on speaking
  acknowledgement: Shows that they have understood, as with okay
  accept: Agrees with what was said
  explanation: Gives the reason for a point, as with because
  expansion: Adds a detail or an example to their last remark
  interrupted: Breaks off in the middle of a sentence
  floor grabber: Starts with well or but, to take the floor
  rising tone: Says something in a questioning tone
  offer: Suggests what they or the group could do
  appreciation: Says that something is good, bad or interesting
multidogo:
  contentonly: Gives a name, a number or another detail
  thankyou: Says thank you
  confirmation: Confirms, as with yes or okay
  openinggreeting: Says hello
  outofdomain: Talks about something else
  rejection: Says no, or that nothing else is needed
  closinggreeting: Says goodbye
  reportlostcard: Reports a lost card
  updateaddress: Wants to change their address
  checkbalance: Wants to know their account's balance
  transfermoney: Wants to transfer money
persuasion:
  credibility-appeal: Tells of the charity's work and its good name
  other: Makes a remark that is beside the point
  donation-information: Explains how to donate, and how much can be given
  logical-appeal: Argues that a donation makes a real difference
  emotion-appeal: Stirs pity for suffering children
  greeting: Says hello and asks how the other is
  proposition-of-donation: Asks the other to donate
  acknowledgement: Shows that they have understood, as with okay
  thank: Says thank you
  task-related-inquiry: Asks what the other thinks of donating
  source-related-inquiry: Asks whether the other has heard of the charity
  praise-user: Praises the other's kindness
airline:
  contentonly: Gives a name, a number or another detail
  confirmation: Confirms, as with yes or okay
  openinggreeting: Says hello
  thankyou: Says thank you
  rejection: Says no, or that nothing else is needed
  outofdomain: Talks about something else
  closinggreeting: Says goodbye
  changeseatassignment: Wants to change their seat
  getboardingpass: Wants their boarding pass
  bookflight: Wants to book a flight
  getseatinfo: Wants to know which seat they have
