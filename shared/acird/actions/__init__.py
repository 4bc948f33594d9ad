"""What people can do. The commands, the API and the web pages all call these."""
