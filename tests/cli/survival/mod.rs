//! What outlives damage, a wrong clock and an upgrade. `scripts/stress.py` adds load, kills and full disks.

mod clock;
mod limits;
mod losses;
mod releases;
mod salvage;
