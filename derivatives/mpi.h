// The rules for MPI. The tool includes this at the end of any file that has included <mpi.h>.
#pragma once

#include <ebb/derivatives/mpi/collectives.h>
#include <ebb/derivatives/mpi/requests.h>
