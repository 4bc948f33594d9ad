"""The web app: server-rendered pages that call the same actions as the API."""
