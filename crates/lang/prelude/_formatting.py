"""`format`, `str.format` and `%`. A number is rounded from its exact value."""

from _engine import _is_number, _refuse, _special, _type


def _digits(number, base):
    text = ""
    while True:
        number, digit = divmod(number, base)
        text = "0123456789abcdef"[digit] + text
        if number == 0:
            return text


def _in_base(number, base, prefix):
    return ("-" if number < 0 else "") + prefix + _digits(abs(number), base)


def bin(number):
    return _in_base(number, 2, "0b")


def oct(number):
    return _in_base(number, 8, "0o")


def hex(number):
    return _in_base(number, 16, "0x")


def _grouped(digits, separator):
    if not separator or len(digits) <= 3:
        return digits
    return _grouped(digits[:-3], separator) + separator + digits[-3:]


def _unsigned(number, kind, precision, separator):
    if kind in ("f", "F", "%"):
        precision = 6 if precision is None else precision
        whole, part = divmod(round(number * (100 if kind == "%" else 1) * 10**precision), 10**precision)
        decimals = "." + str(part).rjust(precision, "0") if precision else ""
        return _grouped(str(whole), separator) + decimals + ("%" if kind == "%" else "")
    if kind in ("", "d") and precision is None and _type(number) is not float:
        return _grouped(str(number + 0), separator)
    if kind in ("b", "o", "x", "X") and not separator and _type(number) is not float:
        digits = _digits(number, 2 if kind == "b" else 8 if kind == "o" else 16)
        return digits.upper() if kind == "X" else digits
    if kind == "" and precision is None and not separator:
        return str(number)
    return _refuse("this format is not supported for this number", "use `d`, `f`, `%`, `b`, `o` or `x`")


def _leading(text, characters):
    """The run of `characters` that `text` starts with, and the rest."""
    rest = text.lstrip(characters)
    return text[: len(text) - len(rest)], rest


def format(value, spec=""):
    method = _special(value, "__format__")
    if method is not None:
        return method(value, spec)
    if spec == "":
        return str(value)
    fill, align, precision = " ", "", None
    if spec[1:2] in ("<", ">", "^", "="):
        fill, align, spec = spec[0], spec[1], spec[2:]
    elif spec[0] in "<>^=":
        align, spec = spec[0], spec[1:]
    sign, spec = _leading(spec, "+- ")
    width, spec = _leading(spec, "0123456789")
    separator, spec = _leading(spec, ",_")
    if spec.startswith("."):
        precision, spec = _leading(spec[1:], "0123456789")
        precision = int(precision)
    if width.startswith("0") and fill == " ":
        fill, align = "0", align or ("=" if _is_number(value) else "<")
    width = int(width or "0")
    if _is_number(value):
        sign = "-" if value < 0 else sign.strip("-")
        text, align = _unsigned(abs(value), spec, precision, separator), align or ">"
    elif _type(value) is str and spec in ("", "s"):
        text = value[:precision]
    else:
        raise TypeError("this value does not take this format")
    room = max(width - len(sign + text), 0)
    if align == "=":
        return sign + fill * room + text
    left = room if align == ">" else room // 2 if align == "^" else 0
    return fill * left + sign + text + fill * (room - left)


def _fill_in(template, arguments, keywords):
    result, position = "", 0
    while "{" in template:
        before, _, template = template.partition("{")
        result += before.replace("}}", "}")
        if template.startswith("{"):
            result, template = result + "{", template[1:]
            continue
        field, _, template = template.partition("}")
        if "{" in field or "[" in field or "." in field.partition(":")[0]:
            _refuse("this field of `format` is not supported", "use an f-string")
        field, _, spec = field.partition(":")
        name, _, conversion = field.partition("!")
        value = arguments[position] if name == "" else arguments[int(name)] if name.isdigit() else keywords[name]
        position += name == ""
        result += format(repr(value) if conversion == "r" else str(value) if conversion else value, spec)
    return result + template.replace("}}", "}")


def _percent(template, values):
    """`template % values`, where the left side may be a string."""
    if _type(template) is not str:
        return template % values
    values, result = list(values) if _type(values) is tuple else [values], ""
    while "%" in template:
        before, _, template = template.partition("%")
        flags, template = _leading(template, "-+ 0")
        size, template = _leading(template, "0123456789.")
        kind, template = template[:1], template[1:]
        if kind == "%":
            result += before + "%"
            continue
        if not values:
            raise TypeError("not enough arguments for the format")
        value, align = values.pop(0), "<" if "-" in flags else ""
        if kind in ("s", "r"):
            result += before + format(str(value) if kind == "s" else repr(value), (align or ">") + size)
            continue
        spec = align + ("+" if "+" in flags else " " * (" " in flags)) + "0" * ("0" in flags and not align) + size
        result += before + (format(int(value), spec + "d") if kind in ("d", "i") else format(value, spec + kind))
    if values:
        raise TypeError("not all arguments were converted by the format")
    return result + template
