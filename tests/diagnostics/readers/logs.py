"""Small made-up files in each recorder's format. The fuzzer starts from them too."""

from collections.abc import Sequence

Triples = Sequence[tuple[str, str, str]]


def clock(seconds: int) -> str:
    return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def g1000(rows: Triples = (), *, columns: Triples = (), system_id: str = "2A0B1C3D4") -> str:
    """`rows` are (date, time, offset), and `columns` are (name, unit, value)."""
    rows = rows or [("2024-03-05", clock(36000 + i), "-05:00") for i in range(12)]
    columns = columns or [
        ("Latitude", "degrees", "47.1234567"),
        ("NormAc", "G", "0.02"),
        ("volt1", "volts", "28.1"),
        ("volt2", "volts", "0.0"),
        ("E1 OilT", "deg F", "181.25"),
        ("E1 RPM", "rpm", "2400.5"),
        ("E1 %Pwr", "%", "0.75"),
        ("E1 CHT1", "deg F", "350.50"),
    ]
    names, units, values = zip(*columns, strict=True)
    lines = [
        f'#airframe_info, log_version="1", airframe_name="Cessna 172S", system_id="{system_id}",',
        ", ".join(["#yyy-mm-dd", "hh:mm:ss", "hh:mm", *units]),
        ", ".join(["  Lcl Date", "Lcl Time", "UTCOfst", *names]),
        *(",".join(f"{cell:>10}" for cell in (*row, *values)) for row in rows),
    ]
    return "\n".join(lines) + "\n"


G3X = (
    '#airframe_info,product="GDU 460",aircraft_ident="N1AB",system_id="60001",engine_hours="25.2"\n'
    "Date (yyyy-mm-dd),Time (hh:mm:ss),UTC Offset (hh:mm),Normal Acceleration (G),RPM,"
    "Oil Temp (deg C),Coolant Temp (deg F),Engine Power (%),CAS Alert\n"
    "Lcl Date,Lcl Time,UTCOfst,NormAc,E1 RPM,E1 OilT,,E1 %Pwr,\n"
    + "".join(f"2024-03-14,{clock(36000 + i)},+01:00,0.99,2400,100,190,1,\n" for i in range(12))
)

JPI = (
    "INDEX,DATE,TIME,LE1,LC1,OAT,LRPM,BAT,BAT2,RE1,RC1,RRPM,LAT,LNG,MARK\r\n"
    "Left Engine - Tach Start = 603.7,Tach End = 605.4,Tach Duration = 1.7\r\n"
    "Right Engine - Tach Start = 251.4 ,Tach End = 253.1,Tach Duration = 1.7\r\n"
    + "".join(
        f"{i},3/4/2025,{clock(50000 + t)}, 1300, 350, 19, 2400,14.1,NA, 1350, 360, 2450,"
        "N47.11.11,W122.11.11,\r\n"
        for i, t in enumerate([0, 6, 12, 13, 14, 20])
    )
)

AVIDYNE = (
    "Avidyne Engine Data Log\n9/11/05 23:59:45\n"
    '"TIME","LAT","E1","C1","OILT","RPM","AMP1","AMP2","DIN","MBUS"\n'
    '23:59:42,0.0000, 0, 0, -19,0, 0,-99, "000",0.0\n'
    + "".join(
        f'{clock(86388 + 6 * i)},47.1234, 1300, 350, 180,2400, 15,-99, "011",28.2\n'
        for i in range(6)
    )
)


def dynon(*sessions: str | None) -> str:
    """Each session is its GPS date and hour, or None where it never had a fix."""
    lines = [
        "Session Time,GPS Date & Time,Latitude (deg),Vertical Accel (g),RPM L,RPM R,Volts 1,"
        "Tach Time,Fuel Pressure (PSI),CHT 1 (deg C),CHT 2 (deg C),CHT 1 (deg F),CHT 2 (deg F)"
    ]
    for hour in sessions:
        for i in range(60):
            gps = f"{hour}:00:{i // 4:02}" if hour and i >= 8 else "UNKNOWN_DATE_TIME"
            load, cht = ("+", 0) if i < 2 else ("+1.0", 100)
            left = 0 if i == 30 else 1800
            lines.append(f"{i / 4},{gps},47.1,{load},{left},1790,14.1,12.5,0,{cht},0,999,32")
    return "\n".join(lines) + "\n"


def cmapss(units: int = 2, cycles: int = 3) -> str:
    row = "0.0011 -0.0002 100.0 518.67 640.50 " + "1500.25 " * 18 + "23.4100  \n"
    return "".join(f"{u} {c} {row}" for u in range(1, units + 1) for c in range(1, cycles + 1))


PLAIN = "Time,RPM,Oil Temp [°C],Oil Pressure (bar)\n" + "".join(
    f"2024-07-29 {clock(50000 + i)},{2000 + i},100.5,4.25\n" for i in range(12)
)

TREND = (
    "Serial,Date,Cycle,EGT (°C),Hours,Label\n"
    "A-1,2024-01-05,1,600.5,10.5,ok\n"
    "A-1,2024-01-17,2,,12,OK\n"
    "A-1,2024-01-18,3,610,13,Ok\n"
    "B-2,2024-02-03,1,1000,7,worn\n"
)

RECORDER_EXPORT = (
    "Flight data, readout 7\nAircraft,B737\n\nDATA\n"
    "Time,Eng1 EGT,Eng1 N1,Eng2 Oil Press,Gear,Latitude\n"
    "(sec),(degC),(%RPM),(psi),(),(deg)\n"
    'NUMBER,NUMBER,NUMBER,NUMBER,"%N(0=UP,1=DOWN)",NUMBER\n'
    + "".join(
        ",".join(
            [
                str(3000 + i / 4),
                "600" if i % 4 == 0 and not 20 <= i < 32 else "",
                "85.5" if i % 4 == 1 else "",
                "45" if i % 8 == 2 else "",
                ("DOWN" if i < 20 else "UP") if i % 4 == 3 else "",
                "47.12345",
            ]
        )
        + "\n"
        for i in range(48)
    )
)

EVERY_FORMAT = {
    "g1000": g1000(),
    "g3x": G3X,
    "jpi": JPI,
    "avidyne": AVIDYNE,
    "dynon": dynon("2024-05-20 10"),
    "cmapss": cmapss(),
    "plain": PLAIN,
    "trend": TREND,
    "recorder export": RECORDER_EXPORT,
}
