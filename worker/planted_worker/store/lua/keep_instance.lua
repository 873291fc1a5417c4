-- Make an instance visible once all its chunks are in. Until now they were set to expire.
local id = given.instance
if call('LLEN', key('instance', id, 'chunks')) ~= given.chunks then
  return redis.error_reply('the upload was interrupted')
end
call('PERSIST', key('instance', id, 'chunks'))
call('HSET', key('instance', id), 'format', given.format, 'info', given.info, 'scores', 0)
call('ZADD', key('instances'), call('INCR', key('sequence')), id)
if given.expires_at then call('ZADD', key('expiry'), given.expires_at, 'instance:' .. id) end
