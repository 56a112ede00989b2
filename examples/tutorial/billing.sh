#!/bin/sh
# A program that knows nothing of Sluice. It reads its variables, and then runs until it is stopped.
echo "billing: $GREETING, my pool has $POOL_SIZE connections"
exec sleep 86400
