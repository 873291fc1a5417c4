return delete_job(given.job)
