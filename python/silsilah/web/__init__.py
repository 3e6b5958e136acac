"""The explorer: web pages over `silsilah.hadith`. `app.create_app` builds it."""
