from .ranking import score_batch as score_batch
