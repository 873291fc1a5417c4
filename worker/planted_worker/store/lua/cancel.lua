if is_open(given.job) then finish(given.job, 'canceled') end
