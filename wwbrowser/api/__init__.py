"""The public classes. They translate the public arguments, and delegate to the services."""
