-- Note that a worker is alive, for `/readyz`.
call('ZADD', key('workers', given.lane), now + 4, given.name)
call('ZREMRANGEBYSCORE', key('workers', given.lane), '-inf', now)
