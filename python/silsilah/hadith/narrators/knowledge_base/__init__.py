"""The register of narrators, joined to Ibn Hajar's works and mended."""
