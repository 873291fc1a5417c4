return delete_instance(given.instance)
