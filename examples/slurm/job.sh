#!/bin/bash
# Builds a serial program for MPI, and runs it on four nodes. From this folder: sbatch job.sh
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=16
#SBATCH --time=00:10:00
set -e

parcc ../diffusion.cpp --target=mpi -O3 -march=native -o diffusion
# One rank for each socket, with a thread on each of its cores.
PARCC_PROFILE=profile.json mpirun --map-by "slot:PE=${SLURM_CPUS_PER_TASK:-1}" ./diffusion
