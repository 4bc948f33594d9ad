"""Take in addresses, files and class schemes. The crawler fetches what is queued here."""
