"""Follows links, and waits for the next page's scripts: its controls show before they work."""


def follow(link, **options):
    link.wait_for(**options)  # the page may reload before it has the link
    with link.page.expect_navigation(wait_until="domcontentloaded"):
        link.click()


def go(page, tab):
    follow(page.get_by_role("navigation", name="Project").get_by_role("link", name=tab))
