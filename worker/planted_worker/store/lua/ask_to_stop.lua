-- Tell a running solve's worker to stop, and to hand in its best answer. Returns whether it is one.
local id = given.job
if field(id, 'kind') ~= 'solve' or field(id, 'status') ~= 'running' then return false end
call('HSET', key('job', id), 'stopping', 1)
return true
