#!/bin/sh
# A program that knows nothing of Sluice.
echo "$GREETING, with a pool of $POOL_SIZE"
