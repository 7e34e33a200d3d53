# A wrong label falls on the nearest negative
_target_: problem.next_door
