/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ZENPMU_MEASURE_STUDENT_H
#define ZENPMU_MEASURE_STUDENT_H

/* The 97.5% quantile of Student's t. The series is within 1% from 3 degrees on. */
static inline double student(double degrees)
{
	if (degrees < 3)
		return degrees < 2 ? 12.71 : 4.30;
	return 1.96 + 2.4 / degrees + 3 / (degrees * degrees);
}

#endif
