-- ARGV[2] is a solve's best answer so far, if it has one.
if not is_open(given.job) then return end
if ARGV[2] then call('SET', key('job', given.job, 'result'), ARGV[2]) end
finish(given.job, 'canceled')
