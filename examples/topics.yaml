delivery:
  description: A parcel is late, lost or on its way
  examples:
    - Where is my package?
    - It has still not been delivered.
    - We will ship it tomorrow.
billing:
  description: A charge, an invoice or a refund
  examples:
    - I want my money back.
    - You billed me the wrong amount.
login: Trouble with signing in or with a password
