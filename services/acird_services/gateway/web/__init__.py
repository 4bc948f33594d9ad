"""The web app: server-rendered pages that call the same stages as the API."""
