# What every app gets, unless it says otherwise.
greeting: Hello
