"""Operators' work: backups, exports, monitoring, jobs and preferences."""
