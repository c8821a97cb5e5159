// Muster lobbies, for players and for game servers. This header brings in the whole SDK.
#pragma once

#include "muster/client.hpp"
#include "muster/generated/codes.hpp"
#include "muster/lobby.hpp"
