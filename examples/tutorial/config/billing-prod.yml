pool:
  size: 30
db:
  password: not-a-real-one
