"""The web app: server-rendered screens that call the same stages as the API."""
