-- Use up one of a blind instance's scores. Returns how many are then used, or 0 if none was left.
local instance = key('instance', given.instance)
local used = tonumber(call('HGET', instance, 'scores'))
if not used or used >= given.allowed then return 0 end
return call('HINCRBY', instance, 'scores', 1)
