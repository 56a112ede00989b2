# What billing gets in every env.
pool:
  size: 10
