CREATE SCHEMA IF NOT EXISTS company;

CREATE TABLE IF NOT EXISTS company.departments (
    id int PRIMARY KEY,
    name text NOT NULL UNIQUE
);

CREATE TABLE IF NOT EXISTS company.employees (
    id int PRIMARY KEY,
    name text NOT NULL,
    email text NOT NULL UNIQUE,
    department_id int NOT NULL REFERENCES company.departments,
    office text NOT NULL,
    manager_id int REFERENCES company.employees,
    hired_on date NOT NULL
);

CREATE TABLE IF NOT EXISTS company.salaries (
    employee_id int PRIMARY KEY REFERENCES company.employees,
    amount numeric(12, 2) NOT NULL
);
COMMENT ON COLUMN company.salaries.amount IS 'Gross euros a year';

CREATE TABLE IF NOT EXISTS company.budgets (
    department_id int REFERENCES company.departments,
    month date,
    amount numeric(12, 2) NOT NULL,
    PRIMARY KEY (department_id, month)
);
COMMENT ON COLUMN company.budgets.month IS 'The first day of the month';
COMMENT ON COLUMN company.budgets.amount IS 'Euros';

CREATE TABLE IF NOT EXISTS company.expenses (
    id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    department_id int NOT NULL REFERENCES company.departments,
    employee_id int NOT NULL REFERENCES company.employees,
    spent_on date NOT NULL,
    category text NOT NULL,
    concept text NOT NULL,
    supplier text NOT NULL,
    amount numeric(12, 2) NOT NULL,
    status text NOT NULL
);
COMMENT ON COLUMN company.expenses.amount IS 'Euros';
COMMENT ON COLUMN company.expenses.status IS 'open until it is approved, then paid; all count as spend';
CREATE INDEX IF NOT EXISTS expenses_by_day ON company.expenses (spent_on);
