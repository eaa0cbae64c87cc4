import pytest

from covey.assets.text_files import EncodingError, declared_encoding, decode_text


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "bad", "cause"),
    [
        ("utf-8", b"\xe9 ", "0xE9 is not valid UTF-8"),
        ("utf-8-sig", b"\xe9 ", "0xE9 is not valid UTF-8"),
        ("utf-16", b"\xdc\xdc", "0xDC is not valid UTF-16"),
    ],
)
def test_a_bad_byte_is_named_with_its_line(newline, encoding, bad, cause):
    data = newline.join(["one", "\u010a two", ""]).encode(encoding) + bad
    with pytest.raises(EncodingError) as caught:
        decode_text(data)
    assert str(caught.value) == f"Line 3: the byte {cause}. Save the file as UTF-8."


@pytest.mark.parametrize("name", ["klingon", "hex", "undefined"])
def test_a_declared_encoding_that_is_none_is_refused(name):
    with pytest.raises(EncodingError, match=f"Line 1: the encoding '{name}' is unknown"):
        declared_encoding(f'<?xml version="1.0" encoding="{name}"?><map/>'.encode())
