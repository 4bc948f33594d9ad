"""Annif's REST API, so that the tools that call Annif can call ACIRD."""
