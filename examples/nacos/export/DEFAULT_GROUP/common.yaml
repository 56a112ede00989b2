pool:
  size: 10
  enabled: on
