"""What the services do. The commands, the API, the web app and the Python API all call these."""
