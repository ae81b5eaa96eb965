from bot.core.text.links import MAX_LINKS, find_links, short_link_id
from bot.core.text.thread import Thread


def test_finds_short_links_and_attachments_once_each_and_in_order():
    links = (
        "https://gcc.godbolt.org/z/aB3dE5gH7",
        "https://github.com/user-attachments/files/12/crash%20log.txt",
        "https://github.com/owner/project/files/34/input.tar.gz",
    )
    body = f"See ({links[0]}), [log]({links[1]}) and again {links[0]}."
    others = "![shot](https://github.com/user-attachments/assets/0a) https://github.com/owner/project/issues/1"
    assert find_links(Thread("", body, (others, f"It is in {links[2]}."))) == links


def test_short_links_of_every_age_give_their_id():
    body = "https://godbolt.org/z/VE-Zk4, https://godbo.lt/resetlayout/a_3dE- and https://godbolt.org/z/aB3dE5gH7--see"
    assert [short_link_id(link) for link in find_links(Thread("", body))] == ["VE-Zk4", "a_3dE-", "aB3dE5gH7"]


def test_only_the_first_few_count():
    body = " ".join(f"https://godbolt.org/z/link{number}" for number in range(100))
    assert len(find_links(Thread("", body))) == MAX_LINKS
