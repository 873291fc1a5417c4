-- Rewrite one job's fields, and store any result (ARGV[2]), unless another process has done so.
if number(given.job, 'format') ~= given.old_format then return end
for name, value in pairs(given.fields) do call('HSET', key('job', given.job), name, value) end
if ARGV[2] then call('SET', key('job', given.job, 'result'), ARGV[2]) end
