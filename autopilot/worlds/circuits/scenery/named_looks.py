"""The looks that have names. Two are matched to recordings of the simulator's tracks."""

from autopilot.worlds.circuits.scenery.looks import Kerb, Line, Look, Plants, Sky, Sun, Surface

_YELLOW, _WHITE = (200, 178, 75), (225, 225, 222)

LOOKS = {
    "lake": Look(
        asphalt=Surface((122, 121, 105), grain=0.24, patches=0.025, sheen=0.3),
        lines=(
            Line(0.785, 0.24, (72, 72, 59)),
            Line(0.755, 0.06, (225, 200, 85)),
            Line(0.815, 0.05, _YELLOW),
        ),
        grass=Surface((126, 117, 48), grain=0.12, patches=0.1),
        dry_grass=(185, 162, 88),
        dirt=(170, 128, 76),
        rock=Surface((150, 141, 115), grain=0.14, patches=0.16),
        plants=(
            Plants("conifer", (68, 72, 42), 11, per_100_m=3, per_hectare=20),
            Plants("bush", (58, 66, 20), 1.1, per_100_m=30),
        ),
        sky=Sky((92, 120, 172), (215, 232, 240), (150, 178, 195), haze_m=280),
        sun=Sun(90, 42, shade=(0.16, 0.3, 0.42), shadows=0.6),
        kerb=Kerb(Surface((200, 197, 168), grain=0.03, patches=0.03), width_m=1.0, rise_m=0.4),
        stripes=((250, 240, 220), (238, 105, 95)),
        cobbles=(160, 143, 124),
        water=(160, 182, 198),
    ),
    "jungle": Look(
        asphalt=Surface((172, 172, 171), grain=0.055, patches=0.022, sheen=0.16),
        lines=(Line(0, 0.25, (238, 238, 235), dashes=4), Line(0.97, 0.24, (238, 238, 233))),
        grass=Surface((99, 120, 53), grain=0.1, patches=0.07),
        dry_grass=(112, 120, 64),
        dirt=(110, 105, 75),
        rock=Surface((94, 98, 70), grain=0.24, patches=0.08),
        plants=(Plants("palm", (85, 95, 45), 7, per_100_m=14, per_hectare=20),),
        sky=Sky((74, 100, 150), (150, 180, 205), (70, 82, 86), haze_m=300),
        sun=Sun(157, 50, shade=(0.3, 0.33, 0.42)),
        wear=(1.13, 1.08, 1.01, 0.99, 0.99, 1.01, 1.02, 1.03, 1.02, 0.99, 0.96),
    ),
    "forest": Look(
        asphalt=Surface((140, 138, 138), grain=0.1, patches=0.04),
        lines=(Line(0, 0.12, _WHITE, dashes=3), Line(0.92, 0.14, _WHITE)),
        grass=Surface((85, 105, 50), grain=0.12, patches=0.1),
        dry_grass=(55, 72, 42),
        dirt=(105, 90, 65),
        rock=Surface((95, 100, 90), grain=0.2, patches=0.12),
        plants=(
            Plants("conifer", (35, 58, 35), 14, per_100_m=10, per_hectare=40),
            Plants("broadleaf", (60, 90, 40), 8, per_100_m=5, per_hectare=10),
        ),
        sky=Sky((85, 115, 165), (170, 190, 210), (140, 160, 180), haze_m=350),
        sun=Sun(220, 52, shade=(0.42, 0.45, 0.52)),
    ),
    "desert": Look(
        asphalt=Surface((88, 85, 86), grain=0.1, patches=0.05),
        lines=(Line(0, 0.12, _YELLOW, dashes=2), Line(0.92, 0.14, _WHITE)),
        grass=Surface((205, 170, 115), grain=0.05, patches=0.05),
        dry_grass=(175, 130, 85),
        dirt=(185, 150, 110),
        rock=Surface((175, 115, 80), grain=0.12, patches=0.12),
        plants=(Plants("bush", (95, 100, 60), 1.2, per_100_m=10, per_hectare=10),),
        sky=Sky((90, 140, 215), (225, 220, 205), (220, 205, 185), haze_m=450),
        sun=Sun(170, 65, shade=(0.5, 0.5, 0.56)),
        kerb=Kerb(Surface((170, 155, 130), grain=0.04, patches=0.04), width_m=0.6, rise_m=0.12),
        stripes=((225, 220, 215), (170, 70, 55)),
    ),
    "dusk": Look(
        asphalt=Surface((100, 102, 115), grain=0.1, patches=0.04),
        lines=(Line(0.9, 0.14, (235, 205, 95)),),
        grass=Surface((135, 105, 50), grain=0.12, patches=0.1),
        dry_grass=(80, 72, 50),
        dirt=(120, 90, 65),
        rock=Surface((85, 80, 90), grain=0.2, patches=0.12),
        plants=(Plants("broadleaf", (110, 65, 35), 9, per_100_m=7, per_hectare=25),),
        sky=Sky((45, 60, 115), (200, 135, 100), (110, 85, 90), haze_m=350),
        sun=Sun(265, 24, shade=(0.36, 0.37, 0.46), light=(0.62, 0.54, 0.52)),
        kerb=Kerb(Surface((195, 195, 195), grain=0.04, patches=0.04), width_m=0.8, rise_m=0.15),
        stripes=((200, 200, 200), (65, 70, 80)),
    ),
}
