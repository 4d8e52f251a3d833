"""Relations between spans: by rules, maximum entropy, a pipeline of networks or a joint one."""
