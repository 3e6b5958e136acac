"""Summaries of a hadith or a narrator, shared by the command and the explorer."""
