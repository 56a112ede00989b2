# The settings file of every pod: principals, rules, retention and so on. Credentials go in the Secret.
principals: []
