-- Keep ARGV[2] as an ended sweep's result, unless it has one already or has been deleted.
if call('ZREM', key('unfrozen'), given.job) == 1 then
  call('SET', key('job', given.job, 'result'), ARGV[2])
end
