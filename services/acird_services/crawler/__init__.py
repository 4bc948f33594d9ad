"""The crawler: fetches pages politely, and only from where it may."""
