// Package shell runs commands with bash, and sees to it that none outlives mirror.
package shell
