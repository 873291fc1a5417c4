local lease = close_lease(given.token)
if lease then finish(lease.job, 'failed', given.reason) end
