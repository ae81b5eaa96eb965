"""How many issues to ask for at once. GitHub gives up on a heavy page, and takes extra points for that."""

LARGEST_PAGE = 100
SHRINK_FACTOR = 3
GROWTH_FACTOR = 2
PAGES_BEFORE_GROWING = 25


class PageSize:
    """Stays with a size that works, and now and then tries a larger one."""

    def __init__(self) -> None:
        self.issues = LARGEST_PAGE
        self._last_good = 0
        self._good_pages = 0

    def worked(self) -> None:
        self._last_good = self.issues
        self._good_pages += 1
        if self._good_pages % PAGES_BEFORE_GROWING == 0:
            self.issues = min(self.issues * GROWTH_FACTOR, LARGEST_PAGE)

    def failed(self) -> None:
        was_growing = 0 < self._last_good < self.issues
        self.issues = self._last_good if was_growing else max(self.issues // SHRINK_FACTOR, 1)
        self._good_pages = 0
