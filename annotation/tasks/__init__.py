"""What people can be asked to do. Each task is a folder that implements `annotation.work.tasks.Task`."""
