pool:
  size: 40
  hosts: [db3]
