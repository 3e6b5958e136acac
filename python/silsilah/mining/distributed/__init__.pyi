from .api import mine_distributed as mine_distributed
