return reclaim(given.token, given.strikes, given.cause)
