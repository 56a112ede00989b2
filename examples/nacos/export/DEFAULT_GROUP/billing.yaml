pool:
  # Connections at most
  size: 30
  hosts: [db1, db2]
  routes:
    "[/login]": anon
    "[/static/**]": anon
    "[/**]": user
